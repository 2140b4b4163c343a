#include "tools/verify/verify.h"
#include "lib/h5press.h"
#include "tools/base/paths.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/folders.h"
#include "tools/cli/reports.h"
#include "tools/cli/setup.h"

/* `context` has the rules of --error. */
static bool find_bounds(const void *context, const struct h5press_inventory *inventory,
                        bool may_be_absent, struct h5press_bound *bounds,
                        struct h5press_error *error)
{
    const struct h5press_choices *given = context;
    SCOPED struct h5press_rule *rules =
        h5press_resolve_rules(inventory, given->rules, given->rule_count, may_be_absent, error);
    for (size_t i = 0; rules && i < inventory->count; i++) {
        const struct h5press_rule *rule =
            h5press_rule_for(inventory, rules, given->rule_count, OPTION_DIGITS, i);
        if (!rule)
            continue;
        /* The rule's own number is cut to a float32. */
        const char *number = rule->text + (rule->path ? strlen(rule->path) + 1 : 0);
        struct h5press_tolerance tolerance;
        if (!h5press_parse_tolerance(number, &tolerance, error))
            return false;
        bounds[i] = (struct h5press_bound){tolerance.amount, tolerance.is_share,
                                           h5press_rule_is_binding(rule)};
    }
    return rules != NULL;
}

int command_verify(int argc, const char **argv)
{
    static char *threads;
    static char *memory;
    static char *shard;
    static int exact;
    static int json;
    const struct poptOption options[] = {
        FLAG("exact", &exact, "accept no recorded rounding"),
        RULE_OPTION("error", OPTION_ERROR, "[PATH=]BOUND",
                    "accept errors up to this and no larger, whatever the files record: such as "
                    "0.01, or 0.1% of the range"),
        RESOURCE_OPTIONS(&threads, &memory),
        SHARD_OPTION(&shard),
        JSON_FLAG(&json),
        POPT_TABLEEND,
    };
    const struct syntax syntax = {
        .operands = "[OPTION...] A B",
        .least = 2,
        .most = 2,
        .takes_folders = true,
        .description =
            "Compare the structure, attributes and values of two files or folders. Values\n"
            "may differ by a rounding that a file records. Any other difference gives exit\n"
            "status 1.",
        .notes = PATH_NOTES,
        .example = "h5press verify old.nc new.nc",
        .options = options,
    };
    const struct arguments *arguments = parse_arguments(argc, argv, &syntax);
    if (!memory)
        tune_heap();
    struct h5press_folder_check check = {
        .a = arguments->operands[0],
        .b = arguments->operands[1],
        .leeway = {.exact = exact,
                   .find_bounds = arguments->choices.rule_count ? find_bounds : NULL,
                   .context = &arguments->choices,
                   .is_one_of_many = h5press_is_folder(arguments->operands[0])},
        .bounds = {.rules = arguments->choices.rules,
                   .rule_count = arguments->choices.rule_count,
                   .only_names_matter = true},
        .resources = resource_options(threads, memory),
        .shard = shard_option(shard, arguments->operands[0]),
    };

    h5press_accelerate(); /* if it fails, only speed is lost: a dataset that needs it is refused */
    if (h5press_is_folder(check.a))
        return verify_folders(&check, json);
    struct h5press_error error;
    SCOPED_VERDICT verdict = {0};
    if (!h5press_verify_files(check.a, check.b, &check.leeway, &check.resources, &verdict, &error))
        return complain("%s", error.text);
    if (json)
        print_json(verdict_json(&verdict));
    else
        print_verdict(&verdict);
    return verdict.count ? EXIT_FAILURE : EXIT_SUCCESS;
}
