from receipt_checker.cli import run

run()
