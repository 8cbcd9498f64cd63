"""Models that run elsewhere: OpenAI-compatible endpoints and Ray."""
