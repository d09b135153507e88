# Each line of input lists the process groups that mugen has, in the form
#     GROUPS|GROUPS THAT WAIT FOR THE LOCK|LOCK
# The input ends when mugen closes it or dies, and the groups on the last line
# are ended.
trap '' HUP INT TERM
while IFS='|' read -r first second third; do
	at_once=$first after_lock=$second lock=$third
done

send() {
	for id in $groups; do kill -s "$1" -- "-$id"; done
	# Reaches further groups inside each session, where pkill can do that.
	pkill "-$1" -s "$(echo $groups | tr ' ' ,)"
}

end() {
	groups=
	for id; do
		case $id in
		# The leader is gone, so a process with its id would be a stranger.
		*-) kill -0 "${id%-}" || groups="$groups ${id%-}" ;;
		*) groups="$groups $id" ;;
		esac
	done
	[ -n "$groups" ] || return 0
	send TERM &
	sleep 0.3
	send KILL
}

end $at_once &

# As in lock.go: a lock holds for a minute.
polls=0
while [ -e "$lock" ] && [ -z "$(find "$lock" -prune -mmin +1)" ] && [ $polls -lt 600 ]; do
	sleep 0.1
	polls=$((polls + 1))
done
end $after_lock
