#include "reactor/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "parse/base/memory.h"
#include "tests/support/check.h"

enum {
    JOBS = 5000,
    WORKERS = 4
};

typedef struct {
    pool_job job;
    int runs, turn;
    unsigned worker;
    bool blocks_signals;
    char thread_name[16];
} probe;

static probe probes[JOBS];
static atomic_int next_turn;
static pthread_barrier_t all_workers;

static void record(pool_job *job, unsigned worker) {
    probe *self = CONTAINER_OF(job, probe, job);
    self->runs++;
    self->turn = next_turn++;
    self->worker = worker;
}

static void meet_the_others(pool_job *job, unsigned worker) {
    probe *self = CONTAINER_OF(job, probe, job);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    self->blocks_signals = sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGPIPE);
    pthread_getname_np(pthread_self(), self->thread_name, sizeof self->thread_name);
    self->worker = worker;
    pthread_barrier_wait(&all_workers);
}

static void run_jobs(unsigned size, int count, void (*run)(pool_job *, unsigned)) {
    pool *workers = pool_new(size, &(problem){0});
    assert_non_null(workers);
    next_turn = 0;
    list batch = {0};
    for (int i = 0; i < count; i++) {
        probes[i] = (probe){.job.run = run};
        list_append(&batch, &probes[i].job.node);
        if (i % 7 == 6)
            pool_submit(workers, &batch);
    }
    pool_submit(workers, &batch);
    assert_int_equal(batch.count, 0);
    pool_free(workers);
}

static void each_job_runs_once(void **state) {
    (void)state;
    run_jobs(WORKERS, JOBS, record);
    for (int i = 0; i < JOBS; i++) {
        assert_int_equal(probes[i].runs, 1);
        assert_in_range(probes[i].worker, 0, WORKERS - 1);
    }
}

static void jobs_start_in_order(void **state) {
    (void)state;
    run_jobs(1, JOBS, record);
    for (int i = 0; i < JOBS; i++)
        assert_int_equal(probes[i].turn, i);
}

static void a_batch_spreads_over_named_workers_that_block_signals(void **state) {
    (void)state;
    pthread_barrier_init(&all_workers, NULL, WORKERS);
    run_jobs(WORKERS, WORKERS, meet_the_others);
    unsigned seen = 0;
    for (int i = 0; i < WORKERS; i++) {
        seen |= 1U << probes[i].worker;
        assert_true(probes[i].blocks_signals);
        assert_contains(probes[i].thread_name, "trawl-work-");
    }
    assert_int_equal(seen, (1U << WORKERS) - 1);
}

static void an_empty_pool_is_refused(void **state) {
    (void)state;
    problem error;
    assert_null(pool_new(0, &error));
    assert_contains(error.text, "at least one");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_runs_once),
        cmocka_unit_test(jobs_start_in_order),
        cmocka_unit_test(a_batch_spreads_over_named_workers_that_block_signals),
        cmocka_unit_test(an_empty_pool_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
