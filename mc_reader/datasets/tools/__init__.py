"""The exports of labelling tools. Each module's `annotations(fields)` gives None for a record of another tool."""
