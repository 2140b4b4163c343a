/* The contracts in common/os/os.h, and the per-thread workspaces that rest on them. */
#include "common/hdf5/thread_workspace.h"
#include "common/os/os.h"
#include "tests/helpers/testing.h"

static unsigned contexts_alive;

static void *create_context(void)
{
    contexts_alive++;
    return &contexts_alive;
}

static void destroy_context(void *context)
{
    (void)context;
    contexts_alive--;
}

static size_t huge_size(const void *context)
{
    (void)context;
    return H5PRESS_MAX_RETAINED + 1;
}

static const struct h5press_context_type small_type = {create_context, destroy_context, NULL};
static const struct h5press_context_type huge_type = {create_context, destroy_context, huge_size};

TEST(trimming_frees_only_what_is_too_large)
{
    struct h5press_error error;
    struct h5press_workspace *workspace = h5press_workspace_create();
    assert_non_null(h5press_context(workspace, &small_type, &error));
    assert_non_null(h5press_context(workspace, &huge_type, &error));
    assert_non_null(h5press_scratch(workspace, H5PRESS_AREA_BUFFER, KIB, &error));
    assert_non_null(
        h5press_scratch(workspace, H5PRESS_AREA_CODEC, H5PRESS_MAX_RETAINED + 1, &error));
    h5press_workspace_trim(workspace);
    assert_int_equal(contexts_alive, 1);
    assert_int_equal(h5press_scratch_size(workspace, H5PRESS_AREA_BUFFER), KIB);
    assert_int_equal(h5press_scratch_size(workspace, H5PRESS_AREA_CODEC), 0);
    h5press_workspace_destroy(workspace);
    assert_int_equal(contexts_alive, 0);
}

TEST(a_thread_keeps_its_workspace_between_loans)
{
    struct h5press_error error;
    struct h5press_loan *loan = h5press_loan_begin();
    assert_non_null(h5press_scratch(h5press_loan_workspace(loan), H5PRESS_AREA_CODEC, KIB, &error));
    h5press_loan_end(loan);
    loan = h5press_loan_begin();
    assert_int_equal(h5press_scratch_size(h5press_loan_workspace(loan), H5PRESS_AREA_CODEC), KIB);
    h5press_loan_end(loan);
}

/* Leaves a context in this thread's workspace, and counts the contexts while the thread lives. */
static void use_context(void *count)
{
    struct h5press_error error;
    struct h5press_loan *loan = h5press_loan_begin();
    REQUIRE(h5press_context(h5press_loan_workspace(loan), &small_type, &error));
    h5press_loan_end(loan);
    *(unsigned *)count = contexts_alive;
}

#ifdef H5PRESS_OS_SINGLE

TEST(there_is_one_thread_and_no_loader)
{
    unsigned count = 0;
    const char *reason = "";
    assert_int_equal(h5press_os_cpu_count(), 1);
    struct h5press_thread thread;
    assert_false(h5press_os_thread_start(&thread, use_context, &count));
    assert_null(h5press_os_library_load("libz.so.1", &reason));
    assert_contains(reason, "cannot load libraries");
}

RUN_TESTS(T(trimming_frees_only_what_is_too_large), T(a_thread_keeps_its_workspace_between_loans),
          T(there_is_one_thread_and_no_loader))

#else

TEST(a_threads_workspace_ends_with_it)
{
    unsigned while_running = 0;
    struct h5press_thread thread;
    assert_true(h5press_os_thread_start(&thread, use_context, &while_running));
    h5press_os_thread_join(&thread);
    assert_int_equal(while_running, 1);
    assert_int_equal(contexts_alive, 0);
}

TEST(the_program_knows_its_path)
{
    char path[H5PRESS_MAX_PATH];
    assert_true(h5press_os_program_path(path));
    assert_contains(strrchr(path, '/'), "/test_os");
    assert_true(h5press_os_block_size(path) > 0);
    assert_int_equal(h5press_os_block_size("absent/absent"), 0);
    assert_false(h5press_os_real_path("absent/absent", path));
}

#ifdef _WIN32 /* tests/library/windows/test_dlls.c has the loader's tests */

RUN_TESTS(T(trimming_frees_only_what_is_too_large), T(a_thread_keeps_its_workspace_between_loans),
          T(a_threads_workspace_ends_with_it), T(the_program_knows_its_path))

#else

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOLD_MICROSECONDS = 100000, POLL_MICROSECONDS = 1000, DEADLOCK_SECONDS = 10 };

static void hold_lock(void *is_held)
{
    h5press_os_lock_statics();
    *(atomic_bool *)is_held = true;
    usleep(HOLD_MICROSECONDS);
    h5press_os_unlock_statics();
}

TEST(a_child_forked_while_another_thread_holds_the_lock_can_take_it)
{
    atomic_bool is_held = false;
    struct h5press_thread holder;
    assert_true(h5press_os_thread_start(&holder, hold_lock, &is_held));
    while (!is_held)
        usleep(POLL_MICROSECONDS);
    pid_t child = fork();
    if (child == 0) {
        alarm(DEADLOCK_SECONDS);
        h5press_os_lock_statics();
        _exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    h5press_os_thread_join(&holder);
}

TEST(a_loaded_library_is_found_by_name_address_and_path)
{
    struct h5press_library *by_name = NULL;
    assert_int_equal(h5press_os_libraries_named("absent", &by_name, 1), 0);
    assert_int_equal(h5press_os_libraries_named("cmocka", &by_name, 1), 1);
    assert_null(h5press_os_symbol(by_name, "absent"));
    void *address = h5press_os_symbol(by_name, "_cmocka_run_group_tests");
    assert_non_null(address);
    assert_ptr_equal(h5press_os_global_symbol("_cmocka_run_group_tests"), address);

    char path[H5PRESS_MAX_PATH];
    assert_true(h5press_os_path_at(address, path));
    struct h5press_library *by_path = h5press_os_library_if_loaded(path);
    struct h5press_library *by_address = h5press_os_library_at(address);
    assert_ptr_equal(by_path, by_name);
    assert_ptr_equal(by_address, by_name);
    h5press_os_library_close(by_name);
    h5press_os_library_close(by_path);
    h5press_os_library_close(by_address);

    const char *reason = "";
    assert_null(h5press_os_library_load("./absent.so", &reason));
    assert_contains(reason, "absent.so");
}

RUN_TESTS(T(trimming_frees_only_what_is_too_large), T(a_thread_keeps_its_workspace_between_loans),
          T(a_threads_workspace_ends_with_it),
          T(a_child_forked_while_another_thread_holds_the_lock_can_take_it),
          T(a_loaded_library_is_found_by_name_address_and_path), T(the_program_knows_its_path))

#endif
#endif
