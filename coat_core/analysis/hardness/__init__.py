"""How hard is a table? The classic measures of complexity, beside Γ's rate."""
