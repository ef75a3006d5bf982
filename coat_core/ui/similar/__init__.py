"""The Similar cases page, and its views on Data and Diagnose."""
