"""Signing and verifying with ssh-keygen, under a namespace that no commit signature can be replayed into."""

import base64
import hashlib
import subprocess
import tempfile
from pathlib import Path

from receipt_checker.errors import CannotCheck

NAMESPACE = "receipt-checker"


def sign(message: bytes, key: Path) -> bytes:
    """The armored signature."""
    done = _ssh_keygen("-Y", "sign", "-n", NAMESPACE, "-f", str(key), stdin=message)
    if done.returncode:
        detail = done.stderr.decode(errors="replace").strip()
        raise CannotCheck(f"Cannot sign with {key}: {detail}", "Pass --key the path of an SSH private key.")
    return done.stdout


def fingerprint(signature: bytes) -> str:
    """Of the key in a signature of our own making: it follows the magic, the version and its length."""
    blob = base64.b64decode(b"".join(signature.strip().splitlines()[1:-1]))
    key = blob[14 : 14 + int.from_bytes(blob[10:14])]
    return "SHA256:" + base64.b64encode(hashlib.sha256(key).digest()).decode().rstrip("=")


def signer(message: bytes, signature: bytes, allowed_signers: bytes) -> str | None:
    """The listed principal whose key made this signature of this message."""
    with tempfile.TemporaryDirectory(prefix="receipt-checker-") as folder:
        signers_file, signature_file = Path(folder, "signers"), Path(folder, "signature")
        signers_file.write_bytes(allowed_signers.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
        signature_file.write_bytes(signature)
        files = ("-f", str(signers_file), "-s", str(signature_file))
        principals = _ssh_keygen("-Y", "find-principals", *files).stdout.decode(errors="replace").splitlines()
        for principal in filter(None, principals):
            if not _ssh_keygen(
                "-Y", "verify", "-n", NAMESPACE, "-I", principal, *files, stdin=message
            ).returncode:
                return principal
    return None


def _ssh_keygen(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["ssh-keygen", *arguments], input=stdin, capture_output=True)
    except OSError as error:
        advice = "Install OpenSSH 8.2 or newer."
        raise CannotCheck(
            f"Confirmations need ssh-keygen, which did not start: {error.strerror}.", advice
        ) from error
