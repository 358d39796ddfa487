"""Times tidemark's loads beside a raw COPY of the same tables."""
