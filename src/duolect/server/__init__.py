"""Models over HTTP: LibreTranslate's protocol, OpenAI's chat completions, and a page."""
