# PyTorch is built on OpenBLAS here because MKL runs at half its speed on AMD processors.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytorch=*=cpu_generic*
  - libblas=*=*openblas
  - faiss-cpu
  - scikit-learn
  - onnxruntime
  - onnx
  - pandas
  - pillow
  - safetensors
  - threadpoolctl
