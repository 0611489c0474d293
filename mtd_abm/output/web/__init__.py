"""The browser viewer: packing records for it, its one-file page, and the console's server."""
