"""Publish a release on the Hugging Face Hub, fetch it, and purge its history."""
