"""mem0 and Hindsight, each from a venv of its own (see install.sh), on our models and with no LLM."""

from evals.peers.hindsight import running_hindsight
from evals.peers.mem0 import running_mem0

PEERS = {"mem0": running_mem0, "hindsight": running_hindsight}
