"""A script that serves one model until its standard input closes, as it does when its parent dies.

It reads its settings as a line of JSON, which keeps the key out of process lists, and prints its address.
"""

import json
import os
import sys


def main() -> None:
    import xllamacpp

    settings = json.loads(sys.stdin.buffer.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["weights"]
    params.n_ctx = settings["window"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [settings["key"]]
    params.ui = params.endpoint_slots = False
    params.verbosity = 1  # errors only
    params.n_parallel = 1
    params.n_batch = params.n_ubatch = 128  # A cancelled prompt is dropped only between batches.
    params.cache_ram_mib = 0  # Otherwise up to 8 GB fills with prompts that a sweep never sends again.
    processor = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_CPU
    if all(device["type"] == processor for device in xllamacpp.get_device_info()):
        # On a processor, flash attention is the slower kind.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    sys.stdin.buffer.read()
    os._exit(0)  # The server's destructor would wait for the reply in progress.


if __name__ == "__main__":
    main()
