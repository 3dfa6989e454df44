//! The tests that usually run on MariaDB, on MySQL itself.

use crate::extracts::{changes, property, values};
use crate::mysql;
use crate::support::Project;

macro_rules! on_mysql {
    ($($module:ident::$test:ident),* $(,)?) => {$(
        #[test]
        #[ignore = "needs MySQL: scripts/test-warehouse mysql"]
        fn $test() {
            assert!(!Project::on_mysql().rows("select version()")[0][0].contains("MariaDB"));
            $module::$test();
        }
    )*};
}

on_mysql!(
    mysql::it_conforms,
    mysql::it_passes_its_own_cases,
    mysql::skipping_equals_a_full_run,
    mysql::a_slim_run_clones,
    mysql::a_stored_function_a_trigger_and_a_name_in_another_case_are_seen,
    mysql::the_type_mariadb_takes_its_own_macros_and_then_those_of_mysql,
    mysql::grants_are_given_and_taken_back_across_rebuilds,
    mysql::each_way_to_sign_in_works_with_and_without_tls,
    mysql::a_connection_knows_its_transaction_and_can_be_cancelled,
    mysql::a_row_can_be_longer_than_a_packet,
    changes::mysql_sees_changes_that_leave_the_time_of_update_alone,
    changes::a_transaction_that_commits_late_is_seen,
    changes::a_mysql_user_who_may_only_select_still_gets_tokens,
    values::common_types_arrive_exact_between_any_two_warehouses,
    values::the_own_types_of_mysql_arrive_whole,
    property::copies_of_mysql_and_in_it_stay_true,
);
