"""A tied sigmoid auto-encoder in ONNX Runtime, asked one row at a time."""

import numpy as np
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper

from contest import THREADS, Entry, Setting, checksum


def network(layers):
    """Returns an ONNX model of sigmoid layers, given their inputs×units weights and biases."""
    nodes, tensors = [], []
    for i, (weight, bias) in enumerate(layers):
        tensors += [numpy_helper.from_array(weight, f"w{i}"), numpy_helper.from_array(bias, f"b{i}")]
        nodes += [
            helper.make_node("Gemm", [f"h{i}", f"w{i}", f"b{i}"], [f"a{i}"]),
            helper.make_node("Sigmoid", [f"a{i}"], [f"h{i + 1}"]),
        ]
    first = helper.make_tensor_value_info("h0", TensorProto.FLOAT, [1, len(layers[0][0])])
    last = helper.make_tensor_value_info(f"h{len(layers)}", TensorProto.FLOAT, [1, len(layers[-1][1])])
    graph = helper.make_graph(nodes, "network", [first], [last], tensors)
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()


def asker(onnx_model, threads, x, dst):
    """Returns a call that puts each row of x through the model, into dst."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    session = ort.InferenceSession(onnx_model, options, providers=["CPUExecutionProvider"])
    bindings = [session.io_binding() for _ in x]
    for binding, row in zip(bindings, x):
        binding.bind_input("h0", "cpu", 0, np.float32, (1, len(row)), row.ctypes.data)
        binding.bind_output(session.get_outputs()[0].name, "cpu", 0, np.float32, dst.shape, dst.ctypes.data)

    # Going beneath the Python wrappers leaves one native call a row.
    run, natives = session._sess.run_with_iobinding, [binding._iobinding for binding in bindings]

    def ask_all(keep_alive=(session, bindings, x, dst)):
        for native in natives:
            run(native, None)

    return ask_all


def prepare(query, model, x):
    weight = model["encoder.0.weight"]
    layers = [(weight.T, model["encoder.0.bias"])]
    if query == "reconstruct":
        layers.append((weight, model["decoder.0.bias"]))
    dst = np.empty((1, len(layers[-1][1])), np.float32)
    settings = [Setting("IO binding", threads, asker(network(layers), threads, x, dst)) for threads in THREADS]
    settings[0].call()
    return Entry(f"ONNX Runtime {ort.__version__}", settings, checksum(dst))
