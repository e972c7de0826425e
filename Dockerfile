FROM python:3.15-slim

# For a GPU host, use an index with a CUDA build.
ARG TORCH_INDEX_URL=https://download.pytorch.org/whl/cpu
# The menu: names separated by spaces. The default is GPT-2 and the models that need no download.
ARG MODELS=""

# Hugging Face Spaces runs the container as user 1000.
RUN useradd --create-home --uid 1000 user
WORKDIR /app

COPY requirements.txt ./
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX_URL" "$(grep '^torch' requirements.txt)"
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . ./

USER user
ENV HF_HOME=/home/user/huggingface
ENV MODEL_OPTION="${MODELS:+--model $MODELS}"
RUN python app.py --hosted --download-only $MODEL_OPTION

# A host that sets PORT overrides this.
ENV PORT=7860
EXPOSE 7860
HEALTHCHECK --start-period=2m CMD no_proxy=127.0.0.1 python -c "import urllib.request; urllib.request.urlopen('http://127.0.0.1:$PORT/health')"
CMD ["sh", "-c", "exec python app.py --hosted --host 0.0.0.0 --port $PORT $MODEL_OPTION"]
