"""What a notebook shows. These run a real Jupyter kernel, without a display."""

from pathlib import Path
from typing import Any

import pytest

import kernelscope as ks

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

PACKAGE = Path(__file__).parents[1]

PROGRAM = """%%kernelscope --check -D COUNT=4 -- {count}
#include <cstdio>
#include <cstdlib>
#include "local.h"
__global__ void fill(int *x) {{ x[threadIdx.x] = VALUE; }}
int main(int, char **argv) {{
    int *x;
    cudaMallocManaged(&x, COUNT * sizeof(int));
    fill<<<1, atoi(argv[1])>>>(x);
    cudaDeviceSynchronize();
    printf("got %d\\n", x[0]);
}}"""

SKETCH = """%%kernelscope {options}
//: buffer int x[4]
//: param past = 0
//: step add
__global__ void add(int *x, int past) {{ x[threadIdx.x + past] += sizeof "<b>"; }}"""


def execute(notebook: Any, monkeypatch: pytest.MonkeyPatch, **options: Any) -> list[list[Any]]:
    """Returns the outputs of each cell of code."""
    monkeypatch.setenv("PYTHONPATH", str(Path(ks.__file__).parents[1]))
    monkeypatch.setenv("IPYTHONDIR", str(Path.cwd()))
    client = nbclient.NotebookClient(notebook, timeout=120, kernel_name="python3", **options)
    client.km = client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", "kernel"  # Sockets in the test's own folder.
    client.owns_km = True
    client.execute()
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


def shown(outputs: list[Any], kind: str) -> str:
    return "".join(output.get("data", {}).get(kind, "") for output in outputs)


def test_the_example(monkeypatch: pytest.MonkeyPatch) -> None:
    cells = execute(nbformat.read(PACKAGE / "example.ipynb", as_version=4), monkeypatch)
    outputs = [output for cell in cells for output in cell]
    html = shown(outputs, "text/html")
    assert 'alt="ising on ' in html and "<code>energy</code>" in html
    assert 'alt="The trace of transpose"' in html
    assert "<th>worst first</th>" in html and "race: " in html
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 1
    assert "The sum is 499500" in "".join(output.get("text", "") for output in outputs)


def test_the_magic(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("local.h").write_text("#define VALUE 42\n")
    sources = [
        "%load_ext kernelscope",
        PROGRAM.format(count=4),
        PROGRAM.format(count=5),
        SKETCH.format(options="-n 2 --profile --as sim"),
        "print(sim['x'])",
        SKETCH.format(options="--check --set past=1"),
        SKETCH.format(options="-n many"),
        PROGRAM.format(count=4).replace("--check", "--profile --trace"),
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    _, good, faulty, profile, kept, stray, refused, opened = execute(
        notebook, monkeypatch, allow_errors=True
    )
    assert [o.text for o in good if o.get("name") == "stdout"] == ["got 42\n"]
    assert "cell.cu:5" in "".join(o.get("text", "") for o in faulty)
    assert (faulty[-1].ename, faulty[-1].evalue) == ("Error", "the program ended with status 3")
    assert "&lt;b&gt;" in shown(profile, "text/html") and "<b>" not in shown(profile, "text/html")
    assert kept[0].text == "[12 12 12 12]\n"
    assert "The trace of add" in shown(stray, "text/html") and "cell.cu:5" in stray[-1].evalue
    assert "'many'" in refused[-1].evalue
    assert "The trace of fill" in shown(opened, "text/html")
    assert "The counts of fill" in shown(opened, "text/html")
