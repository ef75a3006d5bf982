"""The one model: a measure, its cases and their vote. It answers new rows, says how sure it is, and is saved."""
