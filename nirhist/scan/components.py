"""Which backend, or other part of Mesa, a file belongs to. A backend keeps its name when it moves."""

import re
from functools import cache

# The first match wins.
_COMPONENTS = (
    (r".*/(ir3|midgard|bifrost|elk|pco|rogue|gallivm)/", r"\1"),
    (r"(compiler|glsl)/nir/", "nir"),
    (r"amd/compiler/", "aco"),
    (r"amd/vulkan/", "radv"),
    (r"amd/(llvm/|common/ac_(nir_to_llvm|llvm))", "ac_llvm"),
    (r"amd/common/", "ac"),
    (r"(intel/compiler|mesa/drivers/dri/i965)/", "brw"),
    (r"intel/vulkan/", "anv"),
    (r"intel/vulkan_hasvk/", "hasvk"),
    (r"nouveau/compiler/", "nak"),
    (r"nouveau/vulkan/", "nvk"),
    (r"(gallium/drivers/)?nouveau/codegen/", "nv50_ir"),
    (r"panfrost/compiler/", "bifrost"),
    (r"panfrost/vulkan/", "panvk"),
    (r"freedreno/vulkan/", "turnip"),
    (r"broadcom/compiler/", "v3d"),
    (r"broadcom/vulkan/", "v3dv"),
    (r"asahi/compiler/", "agx"),
    (r"asahi/vulkan/", "hk"),
    (r"imagination/vulkan/", "pvr"),
    (r"microsoft/compiler/", "dxil"),
    (r"microsoft/vulkan/", "dzn"),
    (r"gallium/(?:drivers|frontends|state_trackers)/([^/]+)/", r"\1"),
    (r"compiler/([^/]+)/", r"\1"),
    (r"([^/]+(?:/[^/]+)?)/", r"\1"),
)


@cache
def component_of(path: str) -> str:
    inside = path.removeprefix("src/")
    matches = ((re.match(pattern, inside), name) for pattern, name in _COMPONENTS)
    return next((found.expand(name) for found, name in matches if found), "top")
