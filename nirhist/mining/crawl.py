"""Bringing the database up to date with some commits, in one transaction."""

from collections.abc import Mapping
from contextlib import closing
lazy from concurrent.futures import ThreadPoolExecutor

from nirhist.config import Config
from nirhist.git.repository import Repository
from nirhist.git.walk import nearest_node, walking
from nirhist.kinds import KINDS
from nirhist.mining.release_cuts import update_releases
from nirhist.model import Progress
from nirhist.store.graph import Graph
from nirhist.store.reading import Store
from nirhist.store.tables import table_at
from nirhist.store.uses import UseIndex
from nirhist.store.validity import (
    MINER_VERSION,
    corrections_of,
    holds_more_than,
    is_from_another_miner,
    is_outdated,
    mined_headers,
    tracked,
)
from nirhist.store.writing import Writer
lazy from nirhist.extract.reader import TableReader
lazy from nirhist.mining.miner import Miner
lazy from nirhist.mining.recorder import Recorder
lazy from nirhist.mining.users import DiffQueue


def crawl(
    repository: Repository, store: Store, config: Config, tips: Mapping[str, str], api: bool, progress: Progress
) -> int:
    """`tips` has a commit for each name. Gives the number of revisions that were new.

    The C API is mined if `api` asks for it, and from then on. Its commits are further revisions all through
    the graph, so the first time everything is mined afresh.
    """
    with store.database.writing():
        writer = Writer(store)
        former, asked = store.tips(), set(tips)
        lacks_api = api and mined_headers(store) != config.api_headers and not holds_more_than(repository, store)
        if lacks_api or is_outdated(repository, store, config):
            if is_from_another_miner(store):
                UseIndex(store).clear()
            writer.drop_history()
            writer.set_setting("miner", MINER_VERSION)
            writer.set_setting("headers", config.api_headers if api else [])
            tips = {name: c for name, (c, _) in former.items() if repository.resolve(c)} | dict(tips)
        writer.set_setting("corrections", corrections_of(config))
        ids = store.revision_ids()
        before = len(ids)
        for name, commit in tips.items():
            known = store.revision_of(commit)
            node = known.commit.id if known else nearest_node(repository, commit, tracked(store))
            assert node, "a commit with a table has a node"
            if node not in ids:
                _add_history(repository, store, writer, config, node, ids, progress)
            writer.set_tip(name, commit, ids[node])
            if name == "HEAD" and former.get(name) != (commit, ids[node]):
                writer.add_checkpoint(ids[node], table_at(store, ids[node], KINDS))  # the views read it
                writer.flush()
        refs = repository.refs()
        for name in store.tips().keys() - asked - refs.keys():
            is_back_on_a_branch = name == repository.head_name and "HEAD" in asked
            if is_back_on_a_branch or _is_gone(repository, name, former[name][0]):
                writer.drop_tip(name)
        graph = Graph(store.parents())
        reachable = graph.ancestors(revision for _, revision in store.tips().values())
        if abandoned := set(ids.values()) - reachable:
            writer.drop_revisions(abandoned)
        update_releases(repository, store, writer, refs)
        return len(ids) - before


def _is_gone(repository: Repository, name: str, commit: str) -> bool:
    """For a tip that is not among the refs: a deleted one, a work tree's HEAD, or a bare commit."""
    if name.startswith("refs/"):
        return True
    return not repository.resolve(name if name.endswith("/HEAD") else commit)


def _add_history(
    repository: Repository,
    store: Store,
    writer: Writer,
    config: Config,
    start: str,
    ids: dict[str, int],
    progress: Progress,
) -> None:
    # The walk comes first, so that git is at its longest job while the rest is imported.
    with (
        walking(repository, start, tracked(store), hunks=True) as records,
        TableReader(repository.read) as reader,
        closing(DiffQueue(repository, ThreadPoolExecutor(1))) as diffs,
    ):
        miner = Miner(repository, reader, diffs, config)
        mined = {}
        for item in miner.mine(start, records, tracked(store), ids):
            mined[item.node.commit.id] = item
            progress(f"Crawling: {len(mined):,} revisions, back to {item.node.commit.landed}")
        progress(f"Storing {len(mined):,} revisions")
        Recorder(store, writer, miner, repository.shallow_commits()).record(mined, ids)
        writer.add_definitions(reader.origins)
