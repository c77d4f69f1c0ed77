//! The three idle timers, the hosts' memory budget, our own free memory, and the mirrors' disk space.

use std::time::{Duration, Instant};

use fuse_platform::allocator;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::building::prune_mirrors;
use crate::daemon::Daemon;

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const QUIET: Duration = Duration::from_secs(1);
const WORTH_TRIMMING_BYTES: u64 = 4 << 20;
const BETWEEN_PRUNINGS: Duration = Duration::from_secs(3600);

/// Returns when the daemon should end, with the reason.
pub async fn run(daemon: &Daemon, ends_when_idle: bool) -> &'static str {
    let config = &daemon.services.config;
    let [host_idle, workspace_idle, daemon_idle] =
        [config.host_idle_seconds, config.workspace_idle_seconds, config.daemon_idle_seconds]
            .map(|limit| limit.duration());
    let budget =
        config.host_memory_mb.map_or_else(|| machine_memory() / 4, |megabytes| megabytes.saturating_mul(1 << 20));
    let mut next_pruning = Instant::now();
    let mut trimmed_to = 0;
    loop {
        if Instant::now() >= next_pruning {
            next_pruning = Instant::now() + BETWEEN_PRUNINGS;
            // On a thread that neither the timers nor the daemon's end wait for.
            let services = daemon.services.clone();
            std::thread::spawn(move || {
                services.sessions.expire();
                prune_mirrors(services.home.cache_folder());
            });
        }
        tokio::time::sleep((host_idle.min(workspace_idle).min(daemon_idle) / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
            .await;
        // Without its folder no client can find this daemon, and another may start.
        if !daemon.services.home.lock_file().exists() {
            return "its home was deleted";
        }
        if ends_when_idle && daemon.usage.is_idle_for(daemon_idle) {
            return "idle";
        }
        let own = resident_bytes(std::process::id());
        trimmed_to = trimmed_to.min(own);
        if daemon.usage.is_idle_for(QUIET) && own > trimmed_to + WORTH_TRIMMING_BYTES {
            tokio::task::block_in_place(allocator::release_free_pages);
            trimmed_to = resident_bytes(std::process::id());
        }
        for workspace in daemon.workspaces() {
            workspace.jobs.end_unclaimed();
            workspace.tester.spares.end_idle(host_idle);
        }
        daemon.drop_workspaces(|workspace| workspace.usage.is_idle_for(workspace_idle));

        let mut hosts: Vec<_> = daemon.workspaces().iter().flat_map(|workspace| workspace.compiler.hosts()).collect();
        hosts.sort_by_cached_key(|host| std::cmp::Reverse(host.usage.idle_for()));
        let mut used: u64 = hosts.iter().map(|host| resident_bytes(host.pid)).sum();
        for host in hosts {
            if host.usage.is_idle_for(if used > budget { Duration::ZERO } else { host_idle }) {
                tracing::info!(
                    "stopping host {}: {}",
                    host.pid,
                    if used > budget { "over the memory budget" } else { "idle" }
                );
                used = used.saturating_sub(resident_bytes(host.pid));
                host.stop().await;
            }
        }
    }
}

pub fn resident_bytes(pid: u32) -> u64 {
    let mut system = System::new();
    let pid = Pid::from_u32(pid);
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().without_tasks().with_memory(),
    );
    system.process(pid).map_or(0, sysinfo::Process::memory)
}

pub fn machine_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}
