package hostel.core;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The clean-ups that concern threads. A timer or pool that an app started may belong to a shared
 * library and serve others too. So unless it is plainly the app's, it only loses the app's tasks.
 */
final class ThreadCleanup {
    private static final long GRACE_MILLIS = 1000;

    private final Pins pins;
    private final String app;
    private final Set<Thread> ending = new LinkedHashSet<>();

    ThreadCleanup(Pins pins, String app) {
        this.pins = pins;
        this.app = app;
    }

    private static ThreadGroup rootGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }

    static List<Thread> all() {
        for (int room = 256; ; room *= 4) {
            Thread[] threads = new Thread[room];
            int count = rootGroup().enumerate(threads);
            if (count < room) {
                return Arrays.asList(threads).subList(0, count);
            }
        }
    }

    /** A thread that C started has no task. */
    static boolean isHosts(Thread thread) throws IllegalAccessException {
        return thread.getClass() == Thread.class && task(thread) == null;
    }

    private static Object task(Thread thread) throws IllegalAccessException {
        Object task = Internals.get(thread, "holder", "task");
        return task != null ? task : Internals.get(thread, "target");
    }

    private boolean isApps(Thread thread) throws IllegalAccessException {
        return pins.owns(thread) || pins.holds(task(thread));
    }

    private boolean runsAppCode(Thread thread) {
        for (Class<?> frame : Internals.frames(thread)) {
            if (pins.owns(frame)) {
                return true;
            }
        }
        return false;
    }

    private static List<Thread> copyOfHooks() throws IllegalAccessException {
        Class<?> registry = Internals.inUse("java.lang.ApplicationShutdownHooks");
        Map<Thread, Thread> hooks = Internals.get(registry, "hooks");
        if (hooks == null) {
            return List.of();
        }
        synchronized (registry) {
            return new ArrayList<>(hooks.keySet());
        }
    }

    /** For the app this is the shutdown, so its hooks run now. */
    void runShutdownHooks() throws Exception {
        List<Thread> started = new ArrayList<>();
        for (Thread hook : copyOfHooks()) {
            if (isApps(hook) && Runtime.getRuntime().removeShutdownHook(hook)) {
                hook.start();
                started.add(hook);
            }
        }
        await(started, 5 * GRACE_MILLIS);
    }

    void purgeTimers() throws ReflectiveOperationException {
        for (Thread thread : all()) {
            if (thread.getClass().getName().equals("java.util.TimerThread")) {
                purgeTimer(Internals.get(thread, "queue"));
            }
        }
    }

    /** The thread ends by itself once its {@link Timer} has been collected with the app. */
    private void purgeTimer(Object queue) throws ReflectiveOperationException {
        synchronized (queue) {
            for (TimerTask task : Internals.<TimerTask[]>get(queue, "queue")) {
                if (pins.owns(task)) {
                    task.cancel();
                    // The thread drops a cancelled task when it comes to the head of the queue.
                    Internals.set(task, "nextExecutionTime", 0L);
                }
            }
            Internals.call(queue, "heapify");
            queue.notifyAll();
        }
    }

    void stopExecutors() throws IllegalAccessException {
        for (Thread thread : all()) {
            if (thread instanceof ForkJoinWorkerThread worker) {
                ForkJoinPool pool = worker.getPool();
                if (pins.owns(pool)
                        || pins.owns(pool.getFactory())
                        || pins.owns(pool.getUncaughtExceptionHandler())) {
                    pool.shutdownNow();
                    ending.add(thread);
                }
            } else if (poolOf(thread) != null) {
                stopExecutor(poolOf(thread), thread);
            }
        }
    }

    private static ThreadPoolExecutor poolOf(Thread thread) throws IllegalAccessException {
        return Internals.get(task(thread), "this$0") instanceof ThreadPoolExecutor pool
                ? pool
                : null;
    }

    private void stopExecutor(ThreadPoolExecutor pool, Thread worker)
            throws IllegalAccessException {
        if (pins.owns(pool)
                || pins.holds(pool.getThreadFactory())
                || pins.holds(pool.getRejectedExecutionHandler())) {
            pool.shutdownNow();
            ending.add(worker);
            return;
        }
        for (Runnable task : pool.getQueue().toArray(new Runnable[0])) {
            if (pins.holds(task)) {
                pool.remove(task);
            }
        }
        if (pins.owns(worker.getContextClassLoader())) {
            // Idle workers now end; whoever still uses the pool gets new ones.
            if (pool instanceof ScheduledThreadPoolExecutor
                    || pool.getKeepAliveTime(TimeUnit.NANOSECONDS) == 0) {
                pool.setKeepAliveTime(GRACE_MILLIS, TimeUnit.MILLISECONDS);
            }
            pool.allowCoreThreadTimeOut(true);
        }
    }

    /** Java has no safe way to end a thread, so one that ignores this is named in the log. */
    void interruptThreads() throws Exception {
        for (Thread thread : all()) {
            if (!isHosts(thread) && (isApps(thread) || runsAppCode(thread))) {
                thread.interrupt();
                ending.add(thread);
            }
        }
        long deadline = System.nanoTime() + GRACE_MILLIS * 1_000_000;
        for (Thread thread : ending) {
            while (stillPins(thread) && System.nanoTime() < deadline) {
                thread.join(5);
            }
            if (stillPins(thread)) {
                StringBuilder text =
                        new StringBuilder(
                                "thread '" + thread.getName() + "' still runs after the stop");
                for (StackTraceElement frame : thread.getStackTrace()) {
                    text.append("\nat ").append(frame);
                }
                Log.write(Log.WARNING, app, text.toString());
            }
        }
    }

    private boolean stillPins(Thread thread) throws IllegalAccessException {
        return thread.isAlive() && (isApps(thread) || runsAppCode(thread));
    }

    private static void await(List<Thread> threads, long millis) throws InterruptedException {
        long deadline = System.nanoTime() + millis * 1_000_000;
        for (Thread thread : threads) {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
    }

    /** Drops what shared threads and hooks inherited from the app's thread that made them. */
    void dropInherited() throws IllegalAccessException {
        List<Thread> threads = new ArrayList<>(all());
        threads.addAll(copyOfHooks());
        for (Thread thread : threads) {
            if (pins.owns(thread.getContextClassLoader()) && !runsAppCode(thread)) {
                Internals.set(thread, "contextClassLoader", ClassLoader.getSystemClassLoader());
            }
            pins.emptyContext(Internals.get(thread, "inheritedAccessControlContext"));
            ThreadPoolExecutor pool = poolOf(thread);
            if (pool != null) {
                pins.emptyContext(Internals.get(pool.getThreadFactory(), "acc"));
            }
        }
    }

    /**
     * A cleared entry looks as if its key had been collected, which the map expects at any time.
     */
    void clearThreadLocals() throws IllegalAccessException {
        for (Thread thread : all()) {
            // A value under a shared key may be in use for another app. Such a thread is replaced.
            boolean servesOther =
                    isHosts(thread)
                            && thread.getContextClassLoader() instanceof WebAppClassLoader other
                            && !pins.owns(other);
            for (String map : List.of("threadLocals", "inheritableThreadLocals")) {
                Reference<?>[] table = Internals.get(thread, map, "table");
                for (Reference<?> entry : table == null ? new Reference<?>[0] : table) {
                    if (entry != null
                            && (pins.owns(entry.get())
                                    || !servesOther && pins.holds(Internals.get(entry, "value")))) {
                        entry.clear();
                        Internals.set(entry, "value", null);
                    }
                }
            }
        }
    }

    /** Up to JDK 18, a group holds its subgroups until they are destroyed. */
    @SuppressWarnings("removal")
    void destroyGroups() {
        ThreadGroup[] groups = new ThreadGroup[2 * rootGroup().activeGroupCount()];
        for (int i = rootGroup().enumerate(groups) - 1; i >= 0; i--) {
            if (pins.owns(groups[i]) && groups[i].activeCount() == 0) {
                groups[i].destroy();
            }
        }
    }
}
