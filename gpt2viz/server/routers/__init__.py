"""FastAPI routers. These routes are internal to the page; `ui/endpoints.py` has the stable ones."""
