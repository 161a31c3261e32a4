"""A network as a folder that other programs run without duolect."""
