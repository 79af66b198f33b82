#include "reactor/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "parse/base/memory.h"

typedef struct {
    pool *owner;
    pthread_t thread;
    unsigned index;
} worker;

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    list queue;
    bool closing;
    unsigned size;
    worker members[];
};

/* NULL once the pool is closing and nothing is left. */
static pool_job *take_job(pool *workers) {
    pthread_mutex_lock(&workers->lock);
    while (!workers->queue.first && !workers->closing)
        pthread_cond_wait(&workers->has_work, &workers->lock);
    list_node *node = list_pop(&workers->queue);
    bool more = workers->queue.first != NULL;
    pthread_mutex_unlock(&workers->lock);
    /* Workers wake each other, which spares the submitter all but one system call. */
    if (more)
        pthread_cond_signal(&workers->has_work);
    return node ? CONTAINER_OF(node, pool_job, node) : NULL;
}

static void *work(void *context) {
    const worker *self = context;
    char name[16];
    snprintf(name, sizeof name, "trawl-work-%u", self->index % 10000);
    pthread_setname_np(pthread_self(), name);
    /* So that a worker does not take the core from the reactor that has just woken it. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    for (pool_job *job; (job = take_job(self->owner));)
        job->run(job, self->index);
    return NULL;
}

int thread_start(pthread_t *thread, void *(*run)(void *context), void *context) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

/* 0 or an errno. */
static int start_workers(pool *workers, unsigned size) {
    int failure = 0;
    while (workers->size < size && !failure) {
        worker *member = &workers->members[workers->size];
        *member = (worker){.owner = workers, .index = workers->size};
        failure = thread_start(&member->thread, work, member);
        if (!failure)
            workers->size++;
    }
    return failure;
}

pool *pool_new(unsigned size, problem *error) {
    if (!size) {
        problem_set(error, "a pool needs at least one worker");
        return NULL;
    }
    pool *workers = memory_zeroed(1, sizeof *workers + size * sizeof(worker));
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->has_work, NULL);
    int failure = start_workers(workers, size);
    if (!failure)
        return workers;
    problem_set(error, "cannot start %u worker threads: %s; ask for fewer", size,
                strerror(failure));
    pool_free(workers);
    return NULL;
}

void pool_free(pool *workers) {
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_broadcast(&workers->has_work);
    for (unsigned i = 0; i < workers->size; i++)
        pthread_join(workers->members[i].thread, NULL);
    pthread_cond_destroy(&workers->has_work);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

void pool_submit(pool *workers, list *jobs) {
    if (!jobs->first)
        return;
    pthread_mutex_lock(&workers->lock);
    for (list_node *node; (node = list_pop(jobs));)
        list_append(&workers->queue, node);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->has_work);
}
