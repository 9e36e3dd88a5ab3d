"""Remove our git hooks and stop hooks, and put back what they stood in for. Tasks and receipts stay."""

import argparse

from receipt_checker.cli import here, output
from receipt_checker.setup import agent_settings, client_hooks, launcher
from receipt_checker.setup.agents import AGENTS

EXAMPLES = ("uninstall", "uninstall --agent cursor")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", choices=list(AGENTS), action="append", help="only this agent's stop hook")
    output.add_format(parser, output.TEXT_OR_JSON)


def run(args: argparse.Namespace) -> int:
    repo = here.repo()
    done = [] if args.agent else list(client_hooks.uninstall(repo))
    for name in args.agent or AGENTS:
        if agent_settings.is_installed(repo.root, name):
            done.append(agent_settings.uninstall(repo.root, name))
    if not args.agent:
        launcher.forget(repo)
    return output.done(done or ["Nothing was installed."], args.format)
