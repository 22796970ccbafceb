"""How much work can pass from graders to seats."""

from collections.abc import Hashable, Mapping


def greatest_flow(
    edges: Mapping[tuple[Hashable, Hashable], int], source: Hashable, sink: Hashable
) -> int:
    import scipy  # noqa: PLC0415 (every command imports this module)

    index = {source: 0, sink: 1}
    tails = [index.setdefault(tail, len(index)) for tail, _ in edges]
    heads = [index.setdefault(head, len(index)) for _, head in edges]
    shape = (len(index), len(index))
    graph = scipy.sparse.csr_array((list(edges.values()), (tails, heads)), shape, dtype="int32")
    return int(scipy.sparse.csgraph.maximum_flow(graph, 0, 1).flow_value)
