"""Which files a folder holds, and which of them are left out."""
