"""The canvas of the playground and the lesson. Its script, markup and style are in `web`."""
