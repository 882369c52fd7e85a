"""The demo's chapter on the C API: the branch `api`, and `api-fork`, which leaves it early. All of it compiles."""

from collections.abc import Iterator

from nirhist import paths
from nirhist.demo.building import Change

COGS = f"{paths.FOLDERS[0]}/nir_cogs.h"
GEARBOX = "src/gallium/drivers/toy/toy_gearbox.c"
FORK_CLUTCH = "src/gallium/drivers/toy/toy_clutch.c"

_COGS = """\
#ifndef NIR_COGS_H
#define NIR_COGS_H

typedef enum {
   nir_spin_left,
   nir_spin_right,
} nir_spin;

/** A wheel with teeth. */
typedef struct nir_cog {
   /** How many it has. */
   unsigned teeth;
   nir_spin spin;
   struct nir_cog *driver;
} nir_cog;

/** Readies a cog for use. */
void nir_cog_setup(nir_cog *cog, unsigned teeth, const char *label);

/** Has one cog turn another. */
void nir_cog_mesh(nir_cog *from, nir_cog *to);

#endif
"""
_GEARBOX = """\
#include "nir_cogs.h"

unsigned
toy_first_gear(nir_cog *small, nir_cog *large)
{
   nir_cog_setup(small, 8, "small");
   nir_cog_setup(large, small->teeth * 4, "large");
   nir_cog_mesh(small, large);
   return large->teeth;
}

int
toy_reverse_gear(nir_cog *idler, unsigned size)
{
   nir_cog_setup(idler, size, "idler");
   return idler->spin == nir_spin_left;
}
"""
_FORK_CLUTCH = """\
#include "nir_cogs.h"

struct toy_plate {
   unsigned teeth;
};

unsigned
toy_engage(nir_cog *shaft, struct toy_plate *plate)
{
   nir_cog_setup(shaft, plate->teeth + 2, "shaft");
   shaft->spin = nir_spin_right;
   return shaft->teeth;
}
"""

# A date, a message, and text to replace in whichever files have it.
_EDITS: tuple[tuple[str, str, dict[str, str]], ...] = (
    (
        "2022-04-04",
        "nir: drop the label of nir_cog_setup",
        {", const char *label": "", ', "small"': "", ', "large"': "", ', "idler"': ""},
    ),
    ("2022-04-11", "nir: rename nir_cog_setup to nir_cog_start", {"nir_cog_setup": "nir_cog_start"}),
    ("2022-05-02", "nir: rename teeth to num_teeth", {"teeth;": "num_teeth;", "teeth *": "num_teeth *"}),
    ("2022-05-16", "nir: rename nir_cog_start to nir_cog_init", {"nir_cog_start": "nir_cog_init"}),
)


def api_changes() -> Iterator[Change]:
    files = {COGS: _COGS, GEARBOX: _GEARBOX}
    yield Change("2022-03-14", "nir: add cogs, and a gearbox made of them", files, branch="api")
    yield Change("2022-03-21", "toy: add a clutch", {FORK_CLUTCH: _FORK_CLUTCH}, branch="api-fork", leaves="api")
    for date, message, replacements in _EDITS:
        for old, new in replacements.items():
            files = {path: text.replace(old, new) for path, text in files.items()}
        yield Change(date, message, files, branch="api")
