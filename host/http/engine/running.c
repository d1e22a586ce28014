/* Runs a lane's code for an exchange: the handler, then callbacks and tasks, until the finish. */
#include "http/engine/admission.h"
#include "http/engine/meter.h"
#include "http/engine/state.h"

struct task {
    struct job job;
    struct exchange *exchange;
    struct callback callback;
};

/* Unlocks. With the last use goes the reference that the uses hold. */
static void publish_and_drop_uses(struct exchange *exchange, int count) {
    exchange->uses -= count;
    bool last = count && !exchange->uses;
    if (last)
        lane_retire(exchange->lane, exchange);
    if (!last)
        exchange_ref(exchange); /* another thread may drop the last use as soon as we unlock */
    exchange_publish(exchange);
    exchange_unref(exchange);
}

static void cancel_timer(struct exchange *exchange) {
    if (exchange->time_due && timer_cancel(&exchange->timer))
        reference_drop(&exchange->references); /* never the last: the caller has one */
    exchange->time_due = 0;
    exchange->time_up = false;
}

/* Returns how many uses the caller must drop. */
static int finish_locked(struct exchange *exchange) {
    if (exchange->finished)
        return 0;
    exchange->finished = true;
    outflow_end(exchange);
    cancel_timer(exchange);
    if (exchange->posted.length)
        g_queue_clear_full(&exchange->posted, g_free);
    return 1;
}

void exchange_finish(struct exchange *exchange) {
    exchange_lock(exchange);
    publish_and_drop_uses(exchange, finish_locked(exchange));
}

void exchange_detach(struct exchange *exchange) {
    exchange_lock(exchange);
    exchange->detached = true;
    exchange_unlock(exchange);
}

static struct callback *due_callback(struct exchange *exchange) {
    if (exchange->finished)
        return NULL;
    if (exchange->posted.length)
        return g_queue_peek_head(&exchange->posted);
    if (exchange->on_time.run && exchange->time_up)
        return &exchange->on_time;
    if (exchange->on_readable.run && inflow_is_readable(exchange))
        return &exchange->on_readable;
    if (exchange->on_broken.run && exchange->failure.status)
        return &exchange->on_broken;
    if (exchange->on_writable.run && outflow_is_writable(exchange))
        return &exchange->on_writable;
    return NULL;
}

bool exchange_claim_callbacks(struct exchange *exchange) {
    if (exchange->busy || !due_callback(exchange))
        return false;
    exchange->busy = true;
    exchange->uses++;
    return true;
}

static void run_callbacks(struct exchange *exchange) {
    for (struct callback *due; (due = due_callback(exchange));) {
        struct callback callback = *due;
        due->run = NULL;
        g_free(g_queue_pop_head(&exchange->posted)); /* if there is one, it was the one due */
        exchange_publish(exchange);
        callback.run(exchange, callback.arg);
        exchange_lock(exchange);
    }
}

static void run_handler(struct exchange *exchange) {
    exchange->begun = true;
    if (exchange->failure.status)
        return;
    exchange_unlock(exchange);
    if (exchange->handler)
        exchange->handler(exchange, exchange->handler_arg);
    else
        exchange_send_error(exchange, 503, "The application is not running.");
    exchange_lock(exchange);
}

struct job *exchange_run(struct exchange *exchange) {
    struct http_lane *lane = exchange->lane;
    int64_t start = clock_now();
    exchange_lock(exchange);
    bool first = !exchange->begun;
    if (first)
        run_handler(exchange);
    int finished = exchange->detached ? 0 : finish_locked(exchange);
    run_callbacks(exchange);
    exchange->busy = false;
    struct job *next = lane_leave(lane);
    http_lane_ref(lane);
    unsigned route = exchange->route;
    int64_t duration = clock_now() - start;
    publish_and_drop_uses(exchange, 1 + finished);
    if (first)
        lane_note_run(lane, route, duration);
    meter_note_run(lane, duration);
    http_lane_unref(lane);
    return next;
}

static void run_on_worker(void *exchange) {
    struct job *next = exchange_run(exchange);
    if (next)
        pool_continue(next);
}

bool exchange_admit(struct exchange *exchange) {
    job_init(&exchange->job, run_on_worker, exchange_ref(exchange));
    exchange->busy = true;
    exchange->uses = 2;
    enum admission admission = lane_admit(exchange->lane, exchange);
    if (admission == ADMISSION_REFUSED) {
        exchange->finished = true;
        exchange_set_header(exchange, STR("Retry-After"), STR("1"));
        exchange_send_error(exchange, 503, "The application has too many requests at once.");
        reference_drop(&exchange->references); /* never the last: the loop has one */
    }
    return admission == ADMISSION_RUN;
}

static void run_task(void *arg) {
    g_autofree struct task *task = arg;
    struct exchange *exchange = task->exchange;
    int64_t start = clock_now();
    task->callback.run(exchange, task->callback.arg);
    meter_note_run(exchange->lane, clock_now() - start);
    struct job *next = lane_leave(exchange->lane);
    exchange_lock(exchange);
    publish_and_drop_uses(exchange, 1);
    if (next)
        pool_continue(next);
}

void exchange_spawn(struct exchange *exchange, exchange_callback *run, void *arg) {
    struct task *task = g_new(struct task, 1);
    *task = (struct task){.exchange = exchange, .callback = {run, arg}};
    job_init(&task->job, run_task, task);
    exchange_lock(exchange);
    if (exchange->uses++ == 0)
        lane_enlist(exchange->lane, exchange_ref(exchange));
    exchange_unlock(exchange);
    lane_schedule(exchange->lane, &task->job);
}

void exchange_post(struct exchange *exchange, exchange_callback *callback, void *arg) {
    exchange_lock(exchange);
    if (!exchange->finished)
        g_queue_push_tail(&exchange->posted,
                          g_memdup2(&(struct callback){callback, arg}, sizeof(struct callback)));
    publish_and_drop_uses(exchange, 0);
}

static void set_callback(struct exchange *exchange, struct callback *slot, struct callback value) {
    exchange_lock(exchange);
    *slot = value;
    publish_and_drop_uses(exchange, 0);
}

void exchange_when_readable(struct exchange *exchange, exchange_callback *callback, void *arg) {
    set_callback(exchange, &exchange->on_readable, (struct callback){callback, arg});
}

void exchange_when_writable(struct exchange *exchange, exchange_callback *callback, void *arg) {
    set_callback(exchange, &exchange->on_writable, (struct callback){callback, arg});
}

void exchange_when_broken(struct exchange *exchange, exchange_callback *callback, void *arg) {
    set_callback(exchange, &exchange->on_broken, (struct callback){callback, arg});
}

static void on_timer(void *arg) {
    struct exchange *exchange = arg;
    exchange_lock(exchange);
    /* The timer may have been set anew while this firing was on its way. */
    exchange->time_up = exchange->time_due && clock_now() >= exchange->time_due;
    exchange_publish(exchange);
    exchange_unref(exchange);
}

void exchange_after(struct exchange *exchange, int64_t milliseconds, exchange_callback *callback,
                    void *arg) {
    exchange_lock(exchange);
    cancel_timer(exchange);
    exchange->on_time = (struct callback){callback, arg};
    if (callback && !exchange->finished) {
        if (!exchange->timer.fire)
            exchange->timer = (struct timer){.fire = on_timer, .arg = exchange};
        exchange_ref(exchange);
        exchange->time_due = clock_after(milliseconds);
        timer_start(&exchange->timer, exchange->time_due);
    }
    exchange_unlock(exchange);
}
