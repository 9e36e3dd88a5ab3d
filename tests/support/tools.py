"""Outside programs, and short ways to judge bytes."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import duckdb
import openpyxl
import pytest

from receipt_checker import judge


def needs(program):
    absent = not shutil.which(program) and not os.environ.get("RECEIPT_CHECKER_TESTS_NEED_ALL")
    return pytest.mark.skipif(absent, reason=f"{program} is not installed")


def ssh_key(folder, name):
    """The private key's path, and its line for an allowed-signers file."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / name], check=True)
    return folder / name, f"{name} {(folder / f'{name}.pub').read_text()}"


def forged(text, like):
    """A receipt with this text, under the name that its content gives. `like` is another of its slot."""
    stated = json.loads(text)
    for check in stated["predicate"]["checks"]:
        del check["criterion"], check["evidence"], check["reason"]
    digest = hashlib.sha256(json.dumps(stated, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    return {f"{like[: -len('0123456789ab.json')]}{digest[:12]}.json": text}


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def manifest(check, path="a.json", top=""):
    return f'version = 1\nartifacts = ["{path}"]\n{top}\n[[check]]\n{check}\n'


def run(check, artifact, path="a.json", top="", files=None):
    files = {name: as_bytes(content) for name, content in (files or {}).items()}
    return judge(manifest(check, path, top), as_bytes(artifact), files=files)


def parquet(query):
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as connection:
        connection.sql(query).write_parquet(f"{folder}/a.parquet")
        return Path(folder, "a.parquet").read_bytes()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
