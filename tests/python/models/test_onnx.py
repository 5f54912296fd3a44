"""ONNX files, against ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper, parser
from onnxruntime import quantization

import scytale

RANDOM = np.random.default_rng(0)
IMAGES = RANDOM.random((60, 1, 6, 6), np.float32)
ROWS = RANDOM.normal(size=(100, 4)).astype(np.float32)


def network(signature, body, **shapes):
    """With random weights of these shapes. A variance is positive."""
    model = parser.parse_model(
        f'<ir_version: 10, opset_import: ["" : 20]> g {signature} {{{body}}}'
    )
    random = np.random.default_rng(1)
    for name, shape in shapes.items():
        weights = random.normal(0, 0.6, shape).astype(np.float32)
        weights = np.abs(weights) + 0.5 if name == "variance" else weights
        model.graph.initializer.append(numpy_helper.from_array(weights, name))
    return model


def dense(activation="Relu(a)", ending="Identity(z)", before=""):
    body = f"a = Gemm(x, w, b) {before} h = {activation} z = MatMul(h, v) y = {ending}"
    return network("(float[N, 4] x) => (float[N, 3] y)", body, w=(4, 5), b=(5,), v=(5, 3))


def convolutional():
    body = """
        c = Conv<pads = [1, 1, 1, 1]>(x, f, b)
        n = BatchNormalization(c, scale, shift, mean, variance)
        r = Relu(n)
        p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(r)
        d = Conv<pads = [1, 1, 1, 1], group = 2>(p, g)
        s = Add(d, p)
        t = Relu(s)
        a = AveragePool<kernel_shape = [2, 2]>(t)
        flat = Flatten(a)
        y = Gemm<transB = 1>(flat, w)
    """
    norms = dict.fromkeys(("b", "scale", "shift", "mean", "variance"), (2,))
    signature = "(float[N, 1, 6, 6] x) => (float[N, 3] y)"
    return network(signature, body, f=(2, 1, 3, 3), g=(2, 1, 3, 3), w=(3, 8), **norms)


def run(model, rows):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": rows})[
        0
    ]


def error_of(found, wanted):
    return np.sqrt(((found - wanted) ** 2).mean() / wanted.var(axis=0).mean())


@pytest.mark.parametrize(
    "activation",
    [
        *(f"{name}(a)" for name in ("Relu", "Sigmoid", "LeakyRelu", "Gelu")),
        # As PyTorch exports LogSigmoid and Softplus.
        "Log(s)|s = Sigmoid(a)",
        "Where(g, a, s)|s = Softplus(a) t = Constant<value_float = 2.0>() g = Greater(a, t)",
    ],
)
def test_activations(activation):
    last, _, before = activation.partition("|")
    graph = dense(last, before=before)
    model = scytale.compile_model(graph, ROWS)
    error = error_of(model.predict(ROWS, simulate=True), run(graph, ROWS))
    assert error == pytest.approx(model.error, abs=1e-4)
    assert error <= 0.005


def test_convolution_pooling_normalization_and_a_residual_sum():
    model = scytale.compile_model(convolutional(), IMAGES)
    assert error_of(model.predict(IMAGES, simulate=True), run(convolutional(), IMAGES)) <= 0.0051


def test_a_softmax_makes_a_classifier():
    graph = dense(ending="Softmax(z)")
    model, wanted = scytale.compile_model(graph, ROWS), run(graph, ROWS)
    assert model.program.signature.results[0].shape == ()
    assert model.predict(ROWS, simulate=True).tolist() == wanted.argmax(axis=1).tolist()
    assert np.abs(model.predict_proba(ROWS, simulate=True) - wanted).max() < 0.02


def test_the_logarithm_of_a_softmax_is_fine_for_unlikely_classes_too():
    graph = dense(ending="LogSoftmax(z)")
    model, wanted = scytale.compile_model(graph, 3 * ROWS), run(graph, 3 * ROWS)
    assert wanted.min() < -10
    assert np.mean(model.predict(3 * ROWS, simulate=True) == wanted.argmax(axis=1)) >= 0.99
    assert error_of(model.predict_proba(3 * ROWS, simulate=True), wanted) <= 0.005


def test_an_average_counts_its_padding_but_not_what_lies_past_that():
    body = """
        p = AveragePool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1],
                        ceil_mode = 1, count_include_pad = 1>(x)
        y = Flatten(p)
    """
    graph = network("(float[N, 1, 6, 6] x) => (float[N, 16] y)", body)
    found = scytale.compile_model(graph, IMAGES).predict(IMAGES, simulate=True)
    assert error_of(found, run(graph, IMAGES)) <= 0.005


@pytest.mark.parametrize("step", ["Cast<to = 2>({})", "Clip({}, , top)", "Clip({}, , odd)"])
def test_models_that_pytorch_has_quantized(step):
    """It casts the integers after training, and clips them to 7 bits in training."""

    def quantize(x, y):
        return f"""{y}q = QuantizeLinear({x}, scale, zero) {y}c = {step.format(y + "q")}
                   {y} = DequantizeLinear({y}c, scale, zero)"""

    body = f"""
        scale = Constant<value = float {{0.03}}>() zero = Constant<value = uint8 {{60}}>()
        top = Constant<value = uint8 {{127}}>() odd = Constant<value = uint8 {{100}}>()
        {quantize("x", "i")} a = MatMul(i, w) {quantize("a", "b")} r = Relu(b) {quantize("r", "h")}
        z = MatMul(h, v) {quantize("z", "y")}
    """
    graph = network("(float[N, 4] x) => (float[N, 3] y)", body, w=(4, 5), v=(5, 3))
    model, rows = scytale.compile_model(graph), ROWS.clip(-1.7, 1.9)
    assert (
        np.isclose(model.predict(rows, simulate=True), run(graph, rows), atol=1e-4).mean() >= 0.99
    )


def test_no_sum_overflows_at_the_corners_of_the_range():
    """A sum is greatest, and least, where every feature is at an end."""
    graph = network("(float[N, 4] x) => (float[N, 3] y)", "y = MatMul(x, w)", w=(4, 3))
    is_high = np.arange(16)[:, None] >> np.arange(4) & 1
    corners = np.where(is_high, ROWS.max(axis=0), ROWS.min(axis=0))
    found = scytale.compile_model(graph, ROWS).predict(corners, simulate=True)
    assert error_of(found, run(graph, corners)) <= 0.005


@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
def test_a_quantized_model_keeps_its_scales(tmp_path, form):
    class Rows(quantization.CalibrationDataReader):
        batches = iter([{"x": ROWS}])

        def get_next(self):
            return next(self.batches, None)

    body = "a = MatMul(x, w) h = Relu(a) y = MatMul(h, v)"
    graph = network("(float[N, 4] x) => (float[N, 3] y)", body, w=(4, 5), v=(5, 3))
    file = tmp_path / "small.onnx"
    quantization.quantize_static(graph, file, Rows(), quantization.QuantFormat[form])
    found, wanted = (
        scytale.compile_model(file).predict(ROWS, simulate=True),
        run(onnx.load(file), ROWS),
    )
    # A sum that is all but halfway between two steps may round the other way.
    assert np.isclose(found, wanted, atol=1e-4).mean() >= 0.99


def tree(modes, values, trues, falses):
    """Its branches test feature 0, and are followed by three leaves."""
    size = len(modes) + 3
    node = onnx.helper.make_node(
        "TreeEnsembleRegressor",
        ["x"],
        ["y"],
        domain="ai.onnx.ml",
        n_targets=1,
        nodes_treeids=[0] * size,
        nodes_nodeids=range(size),
        nodes_featureids=[0] * size,
        nodes_modes=[f"BRANCH_{mode}" for mode in modes] + ["LEAF"] * 3,
        nodes_values=[*map(float, values), 0.0, 0.0, 0.0],
        nodes_truenodeids=[*trues, 0, 0, 0],
        nodes_falsenodeids=[*falses, 0, 0, 0],
        nodes_missing_value_tracks_true=[0, 1] + [0] * (size - 2),
        target_treeids=[0] * 3,
        target_nodeids=range(size - 3, size),
        target_ids=[0] * 3,
        target_weights=[1.0, 2.0, 4.0],
    )
    model = network("(float[N, 4] x) => (float[N, 1] y)", "")
    model.graph.node.append(node)
    model.opset_import.add(domain="ai.onnx.ml", version=3)
    return model


@pytest.mark.parametrize("mode", ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ"])
@pytest.mark.parametrize("threshold", [0, -1.5])
def test_each_comparison_of_a_tree(mode, threshold):
    """After it come two tests for categories, which lead to one leaf."""
    graph = tree([mode, "EQ", "EQ"], [threshold, 3, -7], trues=[3, 4, 4], falses=[1, 2, 5])
    values = np.float32([threshold, -0.0, 3, -7, np.inf, -np.inf, np.nan])
    values = np.r_[values, np.nextafter(values, 9), np.nextafter(values, -9)]
    rows = np.tile(values[:, None], 4)
    found = scytale.compile_model(graph).predict(rows, simulate=True)
    assert found.tolist() == run(graph, rows).ravel().tolist()


@pytest.mark.parametrize("mode", ["LT", "EQ"])
def test_a_tree_with_a_cycle(mode):
    with pytest.raises(scytale.CompileError, match=r"has a cycle|share too many nodes"):
        scytale.compile_model(tree([mode] * 2, [1, 2], trues=[2, 2], falses=[1, 0]))


def test_from_a_file_and_a_table_to_predictions(shell):
    graph = dense(ending="Softmax(z)")
    shell.write("net.onnx", graph.SerializeToString())
    lines = ["a,b,c,d", *(",".join(map(str, row)) for row in ROWS)]
    shell.write("rows.csv", "\ufeff" + "\r\n".join(lines) + "\r\n")
    done = shell.run("compile", "net.onnx", "--calibration", "rows.csv", "-o", "net.scy")
    assert done.returncode == 0, done.stderr
    assert "100.0% of the sample rows keep their class" in done.stderr
    found = shell.succeeds("run", "net.scy", "--simulate", "--inputs", "rows.csv").split()
    assert found[-100:] == [str(each) for each in run(graph, ROWS).argmax(axis=1)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (dense("Sin(a)").SerializeToString(), "node 'h' (Sin): this operator is not supported"),
        (dense().SerializeToString()[:150], "not an ONNX model, or a damaged one"),
        (b"", "not an ONNX model, or a damaged one"),
        (dense().SerializeToString(), "give some typical rows of features, with --calibration"),
    ],
    ids=["operator", "cut", "empty", "uncalibrated"],
)
def test_refusals(shell, data, message):
    assert message in shell.fails("info", shell.write("net.onnx", data))


def test_an_oversized_file_is_not_read(tmp_path):
    with (tmp_path / "net.onnx").open("wb") as file:
        file.truncate(1 << 30)
    with pytest.raises(scytale.CompileError, match="1,073,741,824 bytes, and the limit"):
        scytale.compile_model(tmp_path / "net.onnx", ROWS)


@pytest.mark.parametrize("location", ["../weights", "link"])
def test_weights_are_read_from_the_models_folder_alone(tmp_path, location):
    file = tmp_path / "model" / "net.onnx"
    file.parent.mkdir()
    onnx.save(dense(), file, save_as_external_data=True, location="weights", size_threshold=0)
    assert scytale.compile_model(file, ROWS).error <= 0.005

    (file.parent / "weights").rename(tmp_path / "weights")
    (file.parent / "link").symlink_to(tmp_path / "weights")
    graph = onnx.load(file, load_external_data=False)
    for tensor in graph.graph.initializer:
        tensor.external_data[0].value = location
    file.write_bytes(graph.SerializeToString())
    with pytest.raises(scytale.CompileError, match="no file in the model's own folder"):
        scytale.compile_model(file, ROWS)
    with pytest.raises(scytale.CompileError, match="refers to a file that was not loaded"):
        scytale.compile_model(graph, ROWS)
