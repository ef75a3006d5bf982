"""AppTest runs a script, and the dashboard is a function."""

from app import main

main()
