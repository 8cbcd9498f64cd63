"""Files to documents. Each format has a module with one function: `read(data: bytes) -> Document`."""
