"""Times RecBole's preparation of MovieLens 1M under the `recbole` protocol. Runs in the peers' environment."""

import json
import sys
import time

from recbole.config import Config
from recbole.data import create_dataset, data_preparation

settings = {
    "data_path": sys.argv.pop(),
    "load_col": {
        "inter": ["user_id", "item_id", "rating", "timestamp"],
        "item": ["item_id", "title", "genre"],
        "user": ["user_id", "gender", "age", "occupation"],
    },
    "val_interval": {"rating": "[3,inf)"},
    "user_inter_num_interval": "[10,inf)",
    "item_inter_num_interval": "[10,inf)",
    "use_gpu": False,
}
config = Config(model="BPR", dataset="ml-1m", config_dict=settings)
start = time.perf_counter()
train, _, _ = data_preparation(config, create_dataset(config))
seconds = {"seconds": time.perf_counter() - start}
print(json.dumps({**seconds, "trained": len(train._dataset)}))
