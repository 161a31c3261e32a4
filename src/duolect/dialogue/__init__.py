"""Conversations: reading them, holding them, and answering from memory and knowledge."""
