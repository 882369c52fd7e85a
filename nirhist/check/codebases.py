"""A tree's code with its tables and C API, taken from the database where that saves reading them."""

from contextlib import suppress
from functools import partial

from nirhist.config import Config
from nirhist.errors import DatabaseError
from nirhist.git.globs import matches_any
from nirhist.git.trees import Tree
from nirhist.kinds import API_KINDS
from nirhist.queries.snapshots import Snapshots
from nirhist.queries.workspace import Workspace
from nirhist.scan.api import Api
from nirhist.scan.codebase import Codebase
from nirhist.store.tables import table_at


def codebase_at(snapshots: Snapshots, tree: Tree, config: Config) -> Codebase:
    stored = partial(stored_api, snapshots.workspace, config)
    return Codebase(tree, snapshots.table(tree), headers=config.api_headers, stored_api=stored)


def stored_api(workspace: Workspace, config: Config, tree: Tree) -> Api | None:
    if config.headers != workspace.config.headers or any(matches_any(path, config.api_headers) for path in tree.edits):
        return None
    with suppress(DatabaseError):
        revision = workspace.stored_revision(tree.commit) if workspace.has_api else None
        if revision and not revision.unreadable:
            return Api(table_at(workspace.store, revision.id, API_KINDS))
    return None
