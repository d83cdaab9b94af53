import asyncio
import os
from dataclasses import replace
from functools import partial

import psutil
import pytest

from mc_reader import InputError
from mc_reader.serving.lanes import Lane, Lanes
from mc_reader.serving.spool import Spool
from tests.servers import wait_until
from tests.serving import in_workers as jobs

QUICK = Lane(width=1, body_bytes=100, seconds=0.05, megabytes=200, niceness=0)
SLOW = Lane(width=1, body_bytes=10**7, seconds=0.4, megabytes=200, niceness=2)
SLOWLY = str(min(os.nice(0) + SLOW.niceness, 19)).encode()
LARGE = b"x" * 101


def with_lanes(test, chosen=(QUICK, SLOW), megabytes=1000):
    """Runs `test(run, folder)` in an event loop, where `run(job, body)` begins a job and gives its task."""

    def wrapped(tmp_path):
        lanes = Lanes(jobs.NoReader(), jobs.echo, chosen, megabytes)

        async def run(job, content):
            body = Spool()
            body.write(content)
            return bytes(await lanes.run(job, body))

        try:
            asyncio.run(test(lambda job, content=b"": asyncio.create_task(run(job, content)), tmp_path))
        finally:
            lanes.stop()

    return wrapped


async def until(condition):
    await asyncio.to_thread(wait_until, condition)


@with_lanes
async def test_a_small_job_does_not_wait_for_a_large_one(run, folder):
    content = os.urandom(1_000_000)
    large, next_large = run(partial(jobs.wait_for, folder / "go"), LARGE), run(jobs.echo, content)
    assert await run(jobs.echo, b"small") == b"small"
    assert not (large.done() or next_large.done())
    (folder / "go").touch()
    assert await next_large == content


@with_lanes
async def test_a_small_job_that_proves_long_makes_way_and_goes_on_at_a_low_priority(run, folder):
    long = run(partial(jobs.wait_for, folder / "go", cpu_seconds=0.1))
    assert await run(jobs.echo, b"small") == b"small"
    (folder / "go").touch()
    assert await long == SLOWLY


@with_lanes
async def test_a_job_that_finds_the_next_lane_full_makes_way_and_is_done_later(run, folder):
    large = run(partial(jobs.wait_for, folder / "go"), LARGE)
    long = run(partial(jobs.wait_for, folder / "go", cpu_seconds=0.1))
    assert await run(jobs.echo, b"small") == b"small"
    (folder / "go").touch()
    assert await large == await long == SLOWLY


@partial(with_lanes, chosen=[replace(lane, seconds=600) for lane in (QUICK, SLOW)])
async def test_work_that_nobody_waits_for_is_killed(run, folder):
    for body in (b"", LARGE):
        pid = int(await run(jobs.pid, body))
        job = run(jobs.spin, body)
        await asyncio.sleep(0)
        job.cancel()
        await until(lambda pid=pid: not psutil.pid_exists(pid))


@with_lanes
async def test_a_client_that_leaves_a_short_job_costs_the_next_no_new_worker(run, folder):
    pid, job = await run(jobs.pid), run(jobs.echo)
    await asyncio.sleep(0)
    job.cancel()
    assert await run(jobs.pid) == pid and job.cancelled()


@with_lanes
async def test_a_job_past_the_last_lanes_limits_is_refused(run, folder):
    for job, limit in ((jobs.spin, "0.4 seconds"), (jobs.grow, "200 MB")):
        with pytest.raises(InputError, match=limit):
            await run(job, LARGE)


@partial(with_lanes, chosen=[QUICK, replace(SLOW, body_bytes=len(LARGE), niceness=1), SLOW], megabytes=1)
async def test_a_middling_job_is_put_off_while_the_workers_together_take_too_much_memory(run, folder):
    largest = run(partial(jobs.wait_for, folder / "go"), LARGE * 2)
    await until(lambda: any(folder.iterdir()))
    middling = run(partial(jobs.wait_for, folder / "go"), LARGE)
    assert await run(jobs.echo, b"small") == b"small"
    (folder / "go").touch()
    assert await largest == await middling == SLOWLY


@partial(with_lanes, chosen=[replace(QUICK, width=2, seconds=600), SLOW])
async def test_a_busy_worker_has_a_spare_beside_it_before_another_job_comes(run, folder):
    before = set(psutil.Process().children())
    busy = run(partial(jobs.wait_for, folder / "go"))
    await until(lambda: any(folder.iterdir()))
    ready = {child.pid for child in set(psutil.Process().children()) - before}
    assert len(ready) == 2 and int(await run(jobs.pid)) in ready and not busy.done()
    (folder / "go").touch()
    await busy


@with_lanes
async def test_a_crash_fails_its_own_job_alone(run, folder):
    crashing, following = run(jobs.crash), run(jobs.pid)
    with pytest.raises(InputError, match="ended unexpectedly"):
        await crashing
    assert await following == await run(jobs.pid)
