"""The typed data that the browser renders. The live page requests it, and an export embeds it."""
