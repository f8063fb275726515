from scholarcat.cli.commands.status import pending_changes as pending_changes  # SCAFFOLD
