"""The page's HTTP API: routers, scheduling, caches and access control. Independent of Gradio."""
