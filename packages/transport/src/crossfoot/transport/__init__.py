"""A guarded client for private model servers, with record and replay."""
