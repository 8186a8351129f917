"""The memory in any chat app: OpenAI's format, passed on to the account's LLM."""
