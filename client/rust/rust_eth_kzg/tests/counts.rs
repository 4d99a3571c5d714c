use rust_eth_kzg::{constants::BYTES_PER_BLOB, counts, Counts, DASContext};

#[test]
fn a_call_is_counted_where_it_was_answered() {
    let context = DASContext::default();
    context.compute_cells(&[0; BYTES_PER_BLOB]).unwrap();
    let expected = Counts {
        local: 1,
        ..Counts::default()
    };
    assert_eq!(counts(), expected);
}
