"""The page under a path of a FastAPI app, with a login. The first argument is a model's directory."""

import os
import sys

import uvicorn
from fastapi import FastAPI

import gpt2viz

application = FastAPI()
application.add_api_route("/", lambda: "the host")
application.add_api_route("/favicon.ico", lambda: "")  # browsers log an error without it
gpt2viz.create_app({"mine": sys.argv[1]}, text="a b c", layer=1, head=2, auth="class:chalk").mount(
    application, "/tools/attention"
)
uvicorn.run(application, port=int(os.environ["GRADIO_SERVER_PORT"]))
