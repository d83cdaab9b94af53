"""A module for each subcommand, with an `add_to(commands)`. All are imported at start-up, so they import little."""
