"""From a table to one measure, with a score that holds on new rows."""
