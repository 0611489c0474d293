"""All that people look at: figures, reports, pages, the console, and exported files."""
