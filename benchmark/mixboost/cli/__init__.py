"""Argument parsing and printing. Heavy imports wait inside the commands, so help is instant."""
