"""Forward passes in ONNX Runtime: a tied sigmoid auto-encoder's, an energy's or a classifier's."""

import numpy as np
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper

from contest import THREADS, Entry, Setting, checksum

LIBRARY = f"ONNX Runtime {ort.__version__}"


class Graph:
    """An ONNX model of one input, named x."""

    def __init__(self):
        self.nodes, self.tensors = [], []

    def apply(self, operator, *inputs, **attributes):
        """Takes the names of values, or arrays, and returns the name of the result."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, array):
        self.tensors.append(numpy_helper.from_array(np.asarray(array, np.float32), f"tensor{len(self.tensors)}"))
        return self.tensors[-1].name

    def serialise(self, input_shape, output_shape):
        first = helper.make_tensor_value_info("x", TensorProto.FLOAT, input_shape)
        last = helper.make_tensor_value_info(self.nodes[-1].output[0], TensorProto.FLOAT, output_shape)
        graph = helper.make_graph(self.nodes, "network", [first], [last], self.tensors)
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()


def autoencoder(model, query):
    """Returns a graph and the width of its output."""
    g, weight = Graph(), model["encoder.0.weight"]
    code = g.apply("Sigmoid", g.apply("Gemm", "x", weight.T, model["encoder.0.bias"]))
    if query == "encode":
        return g, len(weight)
    g.apply("Sigmoid", g.apply("Gemm", code, weight, model["decoder.0.bias"]))
    return g, weight.shape[1]


def energy(model, spread, sigma):
    g, depth = Graph(), sum(name.endswith(".weight") for name in model)
    h = u = g.apply("Mul", g.apply("Sub", "x", model["mean"]), 1 / spread)
    for i in range(depth):
        h = g.apply("Gemm", g.apply("Softplus", h) if i else h, model[f"potential.{i}.weight"].T, model[f"potential.{i}.bias"])
    g.apply("Mul", g.apply("Sub", g.apply("Mul", g.apply("ReduceSumSquare", u, axes=[1]), 0.5), h), (spread / sigma) ** 2)
    return g, 1


def classifier(model):
    g, h = Graph(), "x"
    for i in range(len(model) // 2):
        weight = model[f"layers.{i}.weight"]
        h = g.apply("Gemm", g.apply("Relu", h) if i else h, weight.T, model[f"layers.{i}.bias"])
    g.apply("Softmax", h)
    return g, len(weight)


def open_session(onnx_model, threads):
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    return ort.InferenceSession(onnx_model, options, providers=["CPUExecutionProvider"])


def asker(session, batches, dst):
    """Returns a call that puts each batch through the model, into dst."""
    bindings = [session.io_binding() for _ in batches]
    for binding, rows in zip(bindings, batches):
        binding.bind_input("x", "cpu", 0, np.float32, rows.shape, rows.ctypes.data)
        binding.bind_output(session.get_outputs()[0].name, "cpu", 0, np.float32, dst.shape, dst.ctypes.data)

    # Going beneath the Python wrappers leaves one native call a batch.
    run, natives = session._sess.run_with_iobinding, [binding._iobinding for binding in bindings]

    def ask_all(keep_alive=(session, bindings, batches, dst)):
        for native in natives:
            run(native, None)

    return ask_all


def prepare(query, model, x, batch, **units):
    graph, width = energy(model, **units) if query == "energy" else classifier(model) if query == "classify" else autoencoder(model, query)
    batches, dst = x.reshape(-1, batch, x.shape[1]), np.empty((batch, width), np.float32)
    onnx_model = graph.serialise(batches[0].shape, dst.shape)
    settings = [Setting("IO binding", threads, asker(open_session(onnx_model, threads), batches, dst)) for threads in THREADS]
    settings[0].call()
    return Entry(LIBRARY, settings, checksum(dst))
