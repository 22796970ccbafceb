"""An edge of a model as a chain of points (the geometry of ISO 10303-42)."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blindgrade.documents.previews.cad.entities import Entities, Entity

Points = NDArray[np.float64]

# What a file that breaks the standard, or uses a part of it that is not read here, leads to.
UNREADABLE = (LookupError, TypeError, ValueError, ArithmeticError, RecursionError)

_STEPS_IN_A_TURN = 96
_STEPS_IN_A_SPAN = 12
_HIGHEST_DEGREE = 25
_WRAPPERS = {"SURFACE_CURVE", "SEAM_CURVE", "INTERSECTION_CURVE", "TRIMMED_CURVE"}


def placement(entities: Entities, id: int) -> Points:
    """The 4 × 4 matrix that takes a placement's own coordinates to those around it."""
    _, origin, axis, reference = entities[id]["AXIS2_PLACEMENT_3D"]
    z = _unit(_point(entities, axis)) if isinstance(axis, int) else np.eye(3)[2]
    default = np.eye(3)[1 if math.isclose(abs(z[0]), 1) else 0]
    x = _point(entities, reference) if isinstance(reference, int) else default
    x = _unit(x - x.dot(z) * z)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([x, np.cross(z, x), z, _point(entities, origin)])
    return matrix


def trace(entities: Entities, id: int) -> Points:
    """For an EDGE_CURVE, or the POLY_LOOP around a flat face."""
    entity = entities[id]
    if "POLY_LOOP" in entity:
        corners = entity["POLY_LOOP"][-1]
        return np.array([_point(entities, corner) for corner in [*corners, corners[0]]])
    _, *vertices, curve, sense = entity["EDGE_CURVE"]
    start, end = (_point(entities, entities[each]["VERTEX_POINT"][1]) for each in vertices)
    return _along(entities, curve, start, end, forward=sense == ".T.")


def _along(entities: Entities, id: int, start: Points, end: Points, *, forward: bool) -> Points:
    curve = entities[id]
    if _WRAPPERS & curve.keys():
        forward ^= "TRIMMED_CURVE" in curve and curve["TRIMMED_CURVE"][4] == ".F."
        inner = next(each for each in entities.arguments(id) if isinstance(each, int))
        return _along(entities, inner, start, end, forward=forward)
    if not forward:
        start, end = end, start
    if "LINE" in curve:
        return np.array([start, end])
    if conic := curve.get("CIRCLE") or curve.get("ELLIPSE"):
        return _arc(placement(entities, conic[1]), np.array([conic[2], conic[-1]]), start, end)
    if "POLYLINE" in curve:
        return _between(np.array([_point(entities, p) for p in curve["POLYLINE"][1]]), start, end)
    return _between(_spline(entities, curve), start, end)


def _arc(frame: Points, radii: Points, start: Points, end: Points) -> Points:
    axes, centre = frame[:3, :2], frame[:3, 3]
    first, last = (math.atan2(*((point - centre) @ axes / radii)[::-1]) for point in (start, end))
    sweep = (last - first) % math.tau
    sweep = sweep if sweep > 1e-9 else math.tau
    angles = first + np.linspace(0, sweep, 2 + int(_STEPS_IN_A_TURN * sweep / math.tau))
    return np.asarray(centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radii @ axes.T)


def _spline(entities: Entities, curve: Entity) -> Points:
    """The whole of a B-spline, by de Boor's algorithm."""
    own = curve["B_SPLINE_CURVE_WITH_KNOTS"]
    degree, controls = curve["B_SPLINE_CURVE"][:2] if "B_SPLINE_CURVE" in curve else own[1:3]
    degree, repeats = int(degree), [int(repeat) for repeat in own[-3]]
    if not 0 < degree <= _HIGHEST_DEGREE or sum(map(abs, repeats)) != len(controls) + degree + 1:
        raise ValueError("The knots do not fit the control points.")
    knots = np.repeat(np.array(own[-2], dtype=float), repeats)
    weights = np.array(
        curve.get("RATIONAL_B_SPLINE_CURVE", [[1.0] * len(controls)])[0], dtype=float
    )
    weighted = np.array([[*_point(entities, each), 1] for each in controls]) * weights[:, None]
    pieces = []
    for span in range(degree, len(controls)):
        if knots[span] < knots[span + 1]:
            at = np.linspace(knots[span], knots[span + 1], _STEPS_IN_A_SPAN * min(degree, 3))[
                :, None
            ]
            points: list[Any] = list(weighted[span - degree : span + 1])
            for level in range(1, degree + 1):
                for j in range(degree, level - 1, -1):
                    low, high = knots[j + span - degree], knots[j + 1 + span - level]
                    points[j] = points[j - 1] + (at - low) / (high - low) * (
                        points[j] - points[j - 1]
                    )
            pieces.append(points[degree])
    chain = np.concatenate(pieces)
    return np.asarray(chain[:, :3] / chain[:, 3:])


def _between(chain: Points, start: Points, end: Points) -> Points:
    """The stretch of a curve that an edge uses. On a closed curve, it can pass the seam."""
    first, last = (int(np.linalg.norm(chain - point, axis=1).argmin()) for point in (start, end))
    tolerance = 1e-6 * np.ptp(chain, axis=0).max()
    is_closed = np.linalg.norm(chain[0] - chain[-1]) <= tolerance
    if is_closed and (last < first or np.linalg.norm(start - end) <= tolerance):
        return np.vstack([start, chain[first + 1 :], chain[:last], end])
    inner = chain[first + 1 : last] if first <= last else chain[last + 1 : first][::-1]
    return np.vstack([start, inner, end])


def _point(entities: Entities, id: int) -> Points:
    x, y, z = entities.arguments(id)[1]
    return np.array([x, y, z], dtype=float)


def _unit(vector: Points) -> Points:
    return vector / np.linalg.norm(vector)
