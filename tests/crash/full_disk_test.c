/* A disk that really fills: a small tmpfs, in a mount namespace that only this test sees. */
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/interruption.h"

#define IN_NAMESPACE "TRAWL_TEST_IN_NAMESPACE"

static bool has_namespace;

static void mount_disk(const char *size) {
    if (!has_namespace) {
        print_error("SKIPPED: no mount namespace is allowed here, so no real disk was filled\n");
        skip();
    }
    assert_int_equal(mkdir("disk", 0700), 0);
    assert_int_equal(mount("tmpfs", "disk", "tmpfs", 0, formatted("size=%s", size)), 0);
    scene.output = "disk/out";
}

static void enlarge_disk(void) {
    assert_int_equal(mount("tmpfs", "disk", "tmpfs", MS_REMOUNT, "size=64M"), 0);
}

static void unmount_disk(void) {
    assert_int_equal(umount2("disk", MNT_DETACH), 0);
}

static void assert_stopped_for_room(process *child) {
    assert_int_equal(process_wait(child), 3);
    assert_true(strstr(child->errors, "No space left") || strstr(child->errors, "disk is full"));
    assert_contains(child->errors, "trawl resume disk/out");
}

/* Bytes that do not compress. */
static span noise(size_t length) {
    buffer bytes = {0};
    unsigned short state[3] = {1, 2, 3};
    while (bytes.length < length)
        buffer_push(&bytes, (char)(nrand48(state) >> 8));
    return kept_span(&bytes);
}

static void serve_files(int count, size_t length) {
    serve_html("/", links_to(numbered("/file{n} ", 1, count)));
    serve_bytes("/file*", "application/octet-stream", NULL, noise(length));
}

static void assert_files_are_whole(int count, size_t length) {
    assert_page_count(count + 1);
    assert_no_errors();
    span body = noise(length);
    for (int i = 1; i <= count; i++)
        assert_true(span_equal(archived("response", formatted("/file%d", i))->payload, body));
}

SCENARIO(a_full_disk_stops_the_crawl_and_resume_finishes_it) {
    mount_disk("1M");
    serve_files(40, 50 << 10);
    assert_stopped_for_room(start_crawl("{site}/"));
    run_trawl(0, "status disk/out");
    assert_stopped_for_room(start_trawl("resume disk/out"));
    enlarge_disk();
    run_trawl(0, "resume disk/out");
    assert_files_are_whole(40, 50 << 10);
    unmount_disk();
}

SCENARIO(the_disk_fills_while_a_large_body_is_spooled) {
    mount_disk("2M");
    serve_files(1, 6 << 20);
    assert_stopped_for_room(start_crawl("{site}/"));
    enlarge_disk();
    run_trawl(0, "resume disk/out");
    assert_files_are_whole(1, 6 << 20);
    unmount_disk();
}

SCENARIO(the_disk_fills_while_seeds_load) {
    mount_disk("2M");
    const char *line = expanded(formatted("{site}/%s/{n}\n", repeated("x", 200)));
    write_text("seeds.txt", numbered(line, 1, 20000));
    assert_stopped_for_room(start_crawl("-i seeds.txt -n 3"));
    assert_contains(run_trawl(0, "status disk/out")->output, "Not all of its seeds");
    enlarge_disk();
    run_trawl(0, "resume disk/out");
    assert_page_count(3);
    assert_int_equal(committed_count("queued"), 20000 - 3);
    unmount_disk();
}

static void fill_disk(void) {
    FILE *filler = fopen("disk/filler", "we");
    assert_non_null(filler);
    while (fputs("filler", filler) >= 0)
        continue;
    fclose(filler);
}

SCENARIO(a_disk_without_a_free_byte_can_be_read_and_loses_nothing) {
    mount_disk("1M");
    serve_files(3, 100);
    run_crawl("{site}/ -n 2");
    fill_disk();
    assert_contains(run_trawl(0, "why disk/out {site}/")->output, "status 200");
    assert_stopped_for_room(start_trawl("resume disk/out -n none"));
    const process *fresh = run_trawl(1, "crawl {site}/ -o disk/other");
    assert_true(strstr(fresh->errors, "No space left") || strstr(fresh->errors, "disk is full"));
    enlarge_disk();
    run_trawl(0, "resume disk/out -n none");
    assert_files_are_whole(3, 100);
    run_trawl(0, "crawl {site}/ -o disk/other");
    unmount_disk();
}

/* Root needs no user namespace, and inside a chroot it cannot have one. */
int main(int argc, char **argv) {
    const char *pattern = argc > 1 ? argv[1] : "*";
    has_namespace = unshare(CLONE_NEWNS) == 0;
    if (has_namespace)
        mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL);
    if (has_namespace || getenv(IN_NAMESPACE))
        return scenario_run_all(argv[0], pattern);
    setenv(IN_NAMESPACE, "yes", 1);
    execlp("sh", "sh", "-c", "unshare -rm true && exec unshare -rm \"$@\"; exec \"$@\"", "sh",
           argv[0], pattern, (char *)NULL);
    perror("sh");
    return 1;
}
