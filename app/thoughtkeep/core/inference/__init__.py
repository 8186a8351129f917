"""Local models on onnxruntime: embedders, a reranker and a tagger of names."""
